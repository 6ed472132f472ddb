// A correct QCoro program has no findings, and one that blocks Qt's event loop has.
// RUN: %{build} -O1 -fPIC -isystem /usr/include/qcoro6 -isystem /usr/include/qcoro6/qcoro \
// RUN:   -lQCoro6Core $(pkg-config --cflags --libs Qt6Core)
// RUN: %coinstr record -o correct -- ./app
// RUN: %coinstr check correct
// RUN: %coinstr report --json correct | jq -e '.coroutines.created > 200'
// RUN: %coinstr record -o faulty -- ./app blocks
// RUN: %{findings} faulty | FileCheck %s %{only}
#include "Inputs/work.h"

#include <QCoreApplication>
#include <QThread>
#include <qcoro/qcorotask.h>
#include <qcoro/qcorotimer.h>

QCoro::Task<int> fetch(int ms) {
  QTimer timer;
  timer.start(ms);
  co_await timer;
  compute_ms(1);
  co_return ms;
}

QCoro::Task<> drive(bool blocks) {
  QCoro::Task<int> slow = fetch(150), early = fetch(0);
  for (int i = 0; i < 200; i++)
    co_await fetch(0);
  co_await early;
  co_await slow;
  // CHECK: blocking-call drive(bool) line [[@LINE+1]] x1:
  co_await fetch(1);
  if (blocks)
    QThread::msleep(20);
  QCoreApplication::quit();
}

int main(int count, char **arguments) {
  QCoreApplication application(count, arguments);
  QCoro::Task<> task = drive(count > 1);
  return QCoreApplication::exec();
}
