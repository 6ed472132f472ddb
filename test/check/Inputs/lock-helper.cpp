#include <mutex>

#ifdef UNINSTRUMENTED
void unlock_unseen(std::mutex &mutex) {
  pthread_mutex_unlock(mutex.native_handle());
}
#else
std::unique_lock<std::mutex> lock_elsewhere(std::mutex &mutex) {
  return std::unique_lock(mutex);
}
#endif
