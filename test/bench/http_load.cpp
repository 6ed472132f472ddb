// http_load ROUNDS SERVER...: keeps every server up, and gives each a burst of requests in turn.
// Prints as INDEX.ROUND the CPU time of that server's main thread for a request. Runs of a second
// each would differ by more than tracing costs.
#include "measure.h"

#include <arpa/inet.h>
#include <csignal>
#include <cstdlib>
#include <fstream>
#include <sched.h>
#include <string>
#include <string_view>
#include <sys/prctl.h>
#include <unistd.h>
#include <vector>

namespace {

constexpr int connections = 32, burst = 3200;
constexpr int warm_up_bursts = 40; // Enough to fill the default history.

void require(bool succeeded, const char *what) {
  if (!succeeded) {
    std::perror(what);
    std::exit(1);
  }
}

// Gives the servers the first core that is allowed, and this program the last.
void pin(pid_t pid, bool to_first) {
  cpu_set_t allowed, one;
  sched_getaffinity(pid, sizeof allowed, &allowed);
  int core = to_first ? 0 : CPU_SETSIZE - 1;
  while (!CPU_ISSET(core, &allowed))
    core += to_first ? 1 : -1;
  CPU_ZERO(&one);
  CPU_SET(core, &one);
  sched_setaffinity(pid, sizeof one, &one);
}

class Server {
public:
  // The program must print the loopback port that it listens on.
  explicit Server(char *program) {
    int ends[2];
    require(pipe(ends) == 0 && (pid = fork()) >= 0, "fork");
    if (pid == 0) {
      prctl(PR_SET_PDEATHSIG, SIGKILL);
      dup2(ends[1], STDOUT_FILENO);
      require(execl(program, program, nullptr) == 0, program);
    }
    close(ends[1]);
    char port[16] = "";
    require(read(ends[0], port, sizeof port - 1) > 0, program);
    pin(pid, true);
    sockaddr_in address{AF_INET, htons(std::atoi(port)), {htonl(INADDR_LOOPBACK)}, {}};
    for (int &each : sockets)
      require((each = socket(AF_INET, SOCK_STREAM, 0)) >= 0 &&
                  connect(each, reinterpret_cast<sockaddr *>(&address), sizeof address) == 0,
              "connect");
  }

  double cpu_ns_a_request() const {
    constexpr std::string_view request = "GET / HTTP/1.1\r\nHost: localhost\r\n\r\n";
    double before = cpu_ns();
    char reply[4096];
    // Each connection always has one request under way, and a reply is one packet.
    for (int i = 0; i < burst + connections; i++) {
      int socket = sockets[i % connections];
      require(i < connections || read(socket, reply, sizeof reply) > 0, "read");
      require(i >= burst || write(socket, request.data(), request.size()) > 0, "write");
    }
    sleep_ms(1); // The kernel brings the figure up to date when the thread goes to sleep.
    return (cpu_ns() - before) / burst;
  }

private:
  double cpu_ns() const {
    double ns = 0;
    std::ifstream("/proc/" + std::to_string(pid) + "/schedstat") >> ns;
    return ns;
  }

  pid_t pid = 0;
  int sockets[connections] = {};
};

} // namespace

int main(int argc, char **argv) {
  std::vector<Server> servers(argv + 2, argv + argc);
  pin(0, false);
  for (int round = -warm_up_bursts; round < std::atoi(argv[1]); round++) {
    for (size_t turn = 0; turn < servers.size(); turn++) {
      size_t index = (turn + round + warm_up_bursts) % servers.size();
      double ns = servers[index].cpu_ns_a_request();
      if (round >= 0)
        print_figure((std::to_string(index) + "." + std::to_string(round)).c_str(), ns);
    }
  }
}
