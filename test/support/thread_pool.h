// Named worker threads for tests: `co_await pool.schedule()` continues on one of them.
#pragma once

#include "scheduler.h"

#include <cstdlib>
#include <pthread.h>

class ThreadPool {
public:
  struct Schedule : std::suspend_always {
    void await_suspend(std::coroutine_handle<> self) {
      waiter.handle = self;
      pool.post(waiter);
    }
    ThreadPool &pool;
    Waiter waiter;
  };

  explicit ThreadPool(int size = 1, const char *thread_name = "worker") : name(thread_name) {
    for (; started < size; ++started)
      if (started == max_threads || pthread_create(&threads[started], nullptr, work, this))
        std::abort();
  }
  ThreadPool(const ThreadPool &) = delete;
  ThreadPool &operator=(const ThreadPool &) = delete;

  ~ThreadPool() {
    wait_idle();
    pthread_mutex_lock(&mutex);
    stopping = true;
    pthread_cond_broadcast(&has_work);
    pthread_mutex_unlock(&mutex);
    for (int i = 0; i < started; ++i)
      pthread_join(threads[i], nullptr);
  }

  Schedule schedule() { return {{}, *this, {}}; }

  void post(Waiter &waiter) {
    pthread_mutex_lock(&mutex);
    waiters.push(waiter);
    ++unfinished;
    pthread_cond_signal(&has_work);
    pthread_mutex_unlock(&mutex);
  }

  // Returns once nothing is queued and every resume has returned.
  void wait_idle() {
    pthread_mutex_lock(&mutex);
    while (unfinished)
      pthread_cond_wait(&is_idle, &mutex);
    pthread_mutex_unlock(&mutex);
  }

private:
  static void *work(void *pool) {
    static_cast<ThreadPool *>(pool)->serve();
    return nullptr;
  }

  void serve() {
    pthread_setname_np(pthread_self(), name);
    pthread_mutex_lock(&mutex);
    while (!stopping) {
      std::coroutine_handle<> next = waiters.pop();
      if (!next) {
        pthread_cond_wait(&has_work, &mutex);
        continue;
      }
      pthread_mutex_unlock(&mutex);
      next.resume();
      pthread_mutex_lock(&mutex);
      if (--unfinished == 0)
        pthread_cond_broadcast(&is_idle);
    }
    pthread_mutex_unlock(&mutex);
  }

  static constexpr int max_threads = 64;
  const char *name;
  pthread_t threads[max_threads];
  int started = 0;
  pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
  pthread_cond_t has_work = PTHREAD_COND_INITIALIZER;
  pthread_cond_t is_idle = PTHREAD_COND_INITIALIZER;
  WaitList waiters;
  long unfinished = 0;
  bool stopping = false;
};
