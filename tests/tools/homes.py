"""Kinds of home for badlink, with Linux's own NAT and Debian's miniupnpd in their routers.

miniupnpd refuses a private or documentation address as its outside one, so the homes have
ordinary addresses. Their namespaces have no way out.
"""

from __future__ import annotations

import contextlib
import os
import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

PUBLIC = {"server": "11.0.0.1", "a": "11.0.0.2", "b": "11.0.0.3"}
PORT = 3536


@dataclass(frozen=True)
class Kind:
    speaks: str | None = None
    refuses: bool = False
    forwarded: bool = False
    symmetric: bool = False
    ipv6: bool = False
    ipv6_is_open: bool = False
    # The network between the home's router and another.
    behind: str | None = None


KINDS = {
    "upnp": Kind(speaks="upnp"),
    "nat-pmp": Kind(speaks="nat-pmp"),
    "pcp": Kind(speaks="pcp"),
    "all-three": Kind(speaks="all"),
    "public": Kind(),
    "forwarded": Kind(forwarded=True),
    "ipv6": Kind(ipv6=True, ipv6_is_open=True),
    "ipv6-firewall": Kind(ipv6=True),
    "closed": Kind(),
    "refusing": Kind(speaks="upnp", refuses=True),
    "two-routers": Kind(speaks="upnp", behind="192.168.0"),
    "carrier": Kind(speaks="pcp", behind="100.64.0", symmetric=True),
    "symmetric": Kind(symmetric=True),
}


def run(command: str, text: str | None = None) -> str:
    return subprocess.run(
        command.split(), input=text, check=True, text=True, stdout=subprocess.PIPE
    ).stdout


def rules(kind: Kind, wan: str, computer: str) -> str:
    # miniupnpd turns NAT-PMP and PCP on together. Their first byte is the version.
    unspoken = {"nat-pmp": 2, "pcp": 0}.get(kind.speaks or "")
    only_one = f"udp dport 5351 @th,64,8 {unspoken} drop;" if unspoken is not None else ""
    ports = f"iifname {wan} meta l4proto {{ tcp, udp }} th dport {PORT}"
    return f"""table inet filter {{
      chain miniupnpd {{}}
      chain prerouting_miniupnpd {{}}
      chain postrouting_miniupnpd {{}}
      chain input {{ type filter hook input priority 0; iifname {wan} drop; {only_one} }}
      chain forward {{
        type filter hook forward priority 0; policy drop;
        ct state established,related accept; iifname lan accept; jump miniupnpd;
        {f"{ports} meta nfproto ipv4 accept;" if kind.forwarded else ""}
        {"meta nfproto ipv6 accept;" if kind.ipv6_is_open else ""}
      }}
      chain prerouting {{
        type nat hook prerouting priority -100; jump prerouting_miniupnpd;
        {f"{ports} dnat ip to {computer};" if kind.forwarded else ""}
      }}
      chain postrouting {{
        type nat hook postrouting priority 100; jump postrouting_miniupnpd;
        meta nfproto ipv4 oifname {wan} masquerade {"fully-random" if kind.symmetric else ""};
      }}
    }}
    """


class Home:
    """The computer's namespace, behind the router in the namespace `NAME-edge`."""

    def __init__(
        self, name: str, wan: str, kind: Kind, number: int, stack: contextlib.ExitStack
    ) -> None:
        self.stack, self.router = stack, f"{name}-edge"
        self.folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        network, prefix = f"192.168.{number}", f"2001:db8:{number}:"
        self.ipv6 = f"{prefix}:2"
        if kind.behind:
            self.set_up_router(rules(Kind(symmetric=kind.symmetric), wan, ""))
            self.add_behind_router(f"{name}-inner", "wan", kind.behind)
            self.router, wan = f"{name}-inner", "wan"
        self.set_up_router(rules(kind, wan, f"{network}.2"))
        self.add_behind_router(name, "eth0", network)
        if kind.ipv6:
            run(f"ip -n {self.router} addr add {prefix}:1/64 dev lan nodad")
            run(f"ip -n {self.router} -6 route add default dev {wan}")
            run(f"ip -n {name} addr add {self.ipv6}/64 dev eth0 nodad")
            run(f"ip -n {name} -6 route add default via {prefix}:1")
        self.add_command("on-router", f'exec ip netns exec {self.router} "$@"')
        if kind.behind and kind.speaks == "pcp":
            self.start_stand_in(f"{kind.behind}.2")
        elif kind.speaks:
            self.start_miniupnpd(kind, wan)

    def set_up_router(self, nft_rules: str) -> None:
        forward = "net.ipv4.ip_forward=1 net.ipv6.conf.all.forwarding=1"
        # A link-local address is otherwise of no use for its first second or two.
        run(f"ip netns exec {self.router} sysctl -qw {forward} net.ipv6.conf.default.accept_dad=0")
        run(f"ip netns exec {self.router} nft -f -", nft_rules)

    def add_behind_router(self, name: str, device: str, network: str) -> None:
        run(f"ip netns add {name}")
        self.stack.callback(run, f"ip netns del {name}")
        run(f"ip -n {self.router} link add name lan type veth peer name {device} netns {name}")
        for namespace, link, last in [(self.router, "lan", 1), (name, device, 2)]:
            run(f"ip -n {namespace} addr add {network}.{last}/24 dev {link}")
            run(f"ip -n {namespace} link set {link} up")
        run(f"ip -n {name} link set lo up")
        run(f"ip -n {name} route add default via {network}.1")

    def start_miniupnpd(self, kind: Kind, wan: str) -> None:
        settings = [
            f"ext_ifname={wan}",
            "listening_ip=lan",
            f"enable_upnp={'yes' if kind.speaks in ('upnp', 'all') else 'no'}",
            f"enable_natpmp={'no' if kind.speaks == 'upnp' else 'yes'}",
            "ipv6_disable=yes",
            "upnp_table_name=filter",
            "upnp_nat_table_name=filter",
            "uuid=00000000-0000-4000-8000-000000000000",
            f"{'deny' if kind.refuses else 'allow'} 1024-65535 192.168.0.0/16 1024-65535",
        ]
        (self.folder / "miniupnpd.conf").write_text("\n".join(settings) + "\n")
        listening = "-t" if kind.speaks == "upnp" else "-u sport = 5351"
        self.add_command(
            "stop-router",
            f"cd {self.folder}; [ ! -e process ] || kill -KILL $(cat process); rm -f process",
        )
        # It forgets its ports, as in a power cut.
        self.add_command(
            "restart-router",
            f"""cd {self.folder}; ./stop-router
            while [ -n "$(./on-router ss -Hln {listening})" ]; do sleep 0.02; done
            for chain in miniupnpd prerouting_miniupnpd postrouting_miniupnpd; do
              ./on-router nft flush chain inet filter $chain
            done
            rm -f pid
            setsid ./on-router miniupnpd -d -f miniupnpd.conf -P pid >>log 2>&1 &
            echo $! >process
            until [ -n "$(./on-router ss -Hln {listening})" ]; do kill -0 $!; sleep 0.02; done""",
        )
        run(f"{self.folder}/restart-router")
        self.stack.callback(run, f"{self.folder}/stop-router")

    def start_stand_in(self, outside: str) -> None:
        program = [sys.executable, str(Path(__file__).with_name("pcp_stand_in.py"))]
        process = subprocess.Popen(
            [self.folder / "on-router", *program, outside, self.folder], stdout=subprocess.PIPE
        )
        self.stack.enter_context(process)
        self.stack.callback(process.kill)
        assert process.stdout and process.stdout.readline(), "the stand-in did not start"

    def add_command(self, name: str, script: str) -> None:
        (self.folder / name).write_text(f"#!/bin/bash -e\n{script}\n")
        (self.folder / name).chmod(0o755)

    def environment(self) -> dict[str, str]:
        return {"PATH": f"{self.folder}:{os.environ['PATH']}"}

    def open_ports(self) -> list[int]:
        chain = run(f"ip netns exec {self.router} nft list chain inet filter prerouting_miniupnpd")
        stand_ins = [file.stem for file in self.folder.glob("*.open")]
        return [int(port) for port in re.findall(r"dport (\d+)", chain) + stand_ins]
