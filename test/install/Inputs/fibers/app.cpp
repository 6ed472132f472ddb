#include <boost/fiber/fiber.hpp>
#include <boost/fiber/operations.hpp>

int main() {
  auto take_turns = [] {
    for (int i = 0; i < 3; ++i)
      boost::this_fiber::yield();
  };
  boost::fibers::fiber first(take_turns), second(take_turns);
  first.join();
  second.join();
}
