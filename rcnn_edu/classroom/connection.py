"""The link from a kernel to the browser, made quick enough for dragging a box."""

from typing import Any

from jupyter_server.services.kernels.connection.channels import ZMQChannelsWebsocketConnection


class PromptConnection(ZMQChannelsWebsocketConnection):
    """Sends each message at once.

    A kernel's answer is several small messages. Left alone, TCP holds back the later ones until
    the first is acknowledged (Nagle's algorithm), which adds 40 ms to every move on Linux.
    """

    def connect(self) -> Any:
        self.websocket_handler.set_nodelay(True)
        return super().connect()
