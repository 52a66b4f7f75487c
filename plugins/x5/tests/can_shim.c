/* Preloaded where there is no CAN: the interface NAME is the Unix socket $CAN_FOLDER/NAME. */
#define _GNU_SOURCE
#include <net/if.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

static int can = -1;
static struct if_nameindex names[] = {{1, "can0"}, {2, "can1"}, {0, NULL}};

struct if_nameindex *if_nameindex(void) { return names; }
void if_freenameindex(struct if_nameindex *list) {}

int socket(int domain, int type, int protocol) {
  if (domain != AF_CAN) return syscall(SYS_socket, domain, type, protocol);
  return can = syscall(SYS_socket, AF_UNIX, SOCK_SEQPACKET, 0);
}

int ioctl(int fd, unsigned long request, struct ifreq *interface) {
  if (fd != can) return syscall(SYS_ioctl, fd, request, interface);
  struct sockaddr_un address = {AF_UNIX};
  snprintf(address.sun_path, sizeof address.sun_path, "%s/%s", getenv("CAN_FOLDER"), interface->ifr_name);
  return request == 0x8933 /* SIOCGIFINDEX */ ? connect(fd, (struct sockaddr *)&address, sizeof address) : 0;
}

int bind(int fd, __CONST_SOCKADDR_ARG address, socklen_t size) {
  return fd == can ? 0 : syscall(SYS_bind, fd, address.__sockaddr__, size);
}

int setsockopt(int fd, int level, int name, const void *value, socklen_t size) {
  return fd == can ? 0 : syscall(SYS_setsockopt, fd, level, name, value, size);
}
