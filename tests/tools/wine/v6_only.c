/* Preloaded into Wine. quinn-udp asks every socket for IPV6_V6ONLY, which Windows answers. Wine 8
 * passes the question to Linux, which refuses it for an IPv4 socket: that is error 10045. */

#include <errno.h>
#include <netinet/in.h>
#include <sys/syscall.h>
#include <unistd.h>

int getsockopt(int socket, int level, int name, void *value, socklen_t *length) {
  int result = syscall(SYS_getsockopt, socket, level, name, value, length);
  if (result != 0 && errno == EOPNOTSUPP && level == IPPROTO_IPV6 && name == IPV6_V6ONLY) {
    *(int *)value = 1;
    return 0;
  }
  return result;
}
