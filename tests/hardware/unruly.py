"""What vendors' SDKs do, for test_process.py."""

import os
import socket
import time


class Unruly:
    label, install = "the arm", "install the SDK"

    def __init__(self, mark):
        self.mark = mark

    def connect(self):
        print("hello")
        socket.setdefaulttimeout(1)
        return os.getpid()

    def load(self):
        raise ImportError("libsdk.so")

    def divide(self):
        return 1 / 0

    def hang(self):
        time.sleep(600)

    def crash(self):
        os._exit(139)

    def close(self):
        self.mark.touch()
