// QCoro's tasks are eager, so one that is created need not be awaited.
// RUN: %clangxx -g -O1 -fPIC %instrument %s %runtime -o app \
// RUN:   -isystem /usr/include/qcoro6 -isystem /usr/include/qcoro6/qcoro -lQCoro6Core \
// RUN:   $(pkg-config --cflags --libs Qt6Core)
// RUN: %{edges} ./app nested | %{exact} %s

#include "Inputs/scenes.h"

#include <QCoreApplication>
#include <QTimer>
#include <qcoro/qcorotimer.h>

static QCoro::Task<> download(QTimer &timer) {
  co_await timer;
}

static QCoro::Task<> refresh(QTimer &timer) {
  co_await download(timer);
}

static QCoro::Task<> window(QTimer &timer) {
  QCoro::Task<> unawaited = download(timer);
  co_await refresh(timer);
}

static void nested() {
  int count = 0;
  QCoreApplication application(count, nullptr);
  QTimer timer;
  timer.start(std::chrono::hours(1));
  QCoro::Task<> task = window(timer);
  QCoreApplication::processEvents();
  die();
}

int main(int, char **argv) {
  return play(argv[1], {{"nested", nested}});
}

//      CHECK:== nested, 4 live
// CHECK-NEXT:download: co_await timer;
// CHECK-NEXT:window: co_await refresh(timer);
// CHECK-NEXT:  refresh: co_await download(timer);
// CHECK-NEXT:    download: co_await timer;
//  CHECK-NOT:{{.}}
