"""Answers PCP's MAP (RFC 6887) as a router with a private outside address: OUTSIDE FOLDER.

Most such routers tell that address and open the port, to no use. miniupnpd does neither.
Each port that is open has a file in FOLDER.
"""

import socket
import sys
from pathlib import Path

MAP_REQUEST, MAP_ANSWER, MAP_BYTES = b"\x02\x01", b"\x02\x81", 60


def main(outside: str, folder: Path) -> None:
    router = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
    router.bind(("", 5351))
    print("listening", flush=True)
    while True:
        request, client = router.recvfrom(1100)
        if not request.startswith(MAP_REQUEST) or len(request) != MAP_BYTES:
            continue
        lifetime, port = request[4:8], request[40:42]
        file = folder / f"{int.from_bytes(port)}.open"
        if any(lifetime):
            file.touch()
        else:
            file.unlink(missing_ok=True)
        header = MAP_ANSWER + bytes(2) + lifetime + bytes(16)
        address = socket.inet_pton(socket.AF_INET6, f"::ffff:{outside}")
        router.sendto(header + request[24:42] + port + address, client)


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
