use std::process::Command;
use std::{env, thread};

const INSIDE: &str = "SIGNALING_TEST_NAMESPACE";

/// Runs the calling test again in a network namespace that has loopback, `addresses` and no way
/// out, and calls `test` there. This needs no root.
pub fn in_private_network(addresses: &[&str], test: impl FnOnce()) {
    if env::var_os(INSIDE).is_some() {
        return test();
    }
    let mut script = "PATH=$PATH:/usr/sbin; set -e; ip link set lo up; ".to_owned();
    for address in addresses {
        let usable_at_once = if address.contains(':') { "nodad" } else { "" };
        script += &format!("ip address add {address} dev lo {usable_at_once}; ");
    }
    let output = Command::new("unshare")
        .args(["--net", "--map-root-user", "sh", "-c"])
        .args([&(script + "exec \"$@\""), "sh"])
        .arg(env::current_exe().unwrap())
        .args(["--exact", thread::current().name().unwrap(), "--color=never"])
        .env(INSIDE, "1")
        .output()
        .unwrap();
    let report = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(report.contains("ok. 1 passed"), "{report}");
}
