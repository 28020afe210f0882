// relay SOCKET: listens on a free port of the container's loopback, prints that port, and goes on in the background.
// It passes each connection to the Unix socket, behind which is Branchmark's proxy. It is linked statically, so that it
// runs in any image.
#include <arpa/inet.h>
#include <signal.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

static void copy(int from, int to) {
  static char buffer[1 << 16];
  for (ssize_t size; (size = read(from, buffer, sizeof buffer)) > 0;) {
    // A blocking send returns only once all is sent, or the other end has gone.
    if (send(to, buffer, (size_t)size, MSG_NOSIGNAL) != size) break;
  }
  shutdown(to, SHUT_WR);
}

static void relay(int client, const char *path) {
  struct sockaddr_un address = {.sun_family = AF_UNIX};
  snprintf(address.sun_path, sizeof address.sun_path, "%s", path);
  int proxy = socket(AF_UNIX, SOCK_STREAM, 0);
  if (connect(proxy, (struct sockaddr *)&address, sizeof address) != 0) return;
  pid_t other = fork();
  if (other == 0) copy(client, proxy);
  if (other > 0) copy(proxy, client);
}

int main(int argc, char **argv) {
  struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
  socklen_t size = sizeof address;
  int listener = socket(AF_INET, SOCK_STREAM, 0);
  if (argc != 2 || bind(listener, (struct sockaddr *)&address, size) != 0 || listen(listener, SOMAXCONN) != 0 ||
      getsockname(listener, (struct sockaddr *)&address, &size) != 0) {
    perror("relay");
    return 1;
  }
  printf("%d\n", ntohs(address.sin_port));
  fflush(stdout);
  if (daemon(0, 0) != 0) return 1;

  // Children that end are then removed without a wait.
  signal(SIGCHLD, SIG_IGN);
  for (;;) {
    int client = accept(listener, NULL, NULL);
    if (client < 0) continue;
    if (fork() == 0) {
      relay(client, argv[1]);
      return 0;
    }
    close(client);
  }
}
