//! Runs a test in a private network, by running it again inside one.

use std::process::Command;

/// `body` must be a closure that is written in the test's own function, which its type then names.
pub fn run_isolated<Body>(body: Body, run: impl FnOnce(Body)) {
    const INSIDE: &str = "SLIPFRAME_TEST_IS_ISOLATED";
    if std::env::var_os(INSIDE).is_some() {
        return run(body);
    }
    let (_crate, closure) = std::any::type_name::<Body>().split_once("::").unwrap();
    let test = closure.trim_end_matches("::{{closure}}");
    let output = Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/tools/isolated"))
        .arg(std::env::current_exe().unwrap())
        .args([test, "--exact", "--include-ignored", "--nocapture"])
        .env(INSIDE, "1")
        .output()
        .unwrap();
    let [stdout, stderr] =
        [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    assert!(
        output.status.success() && stdout.contains(" 1 passed"),
        "{test} failed in its private network:\n{}{stderr}",
        stdout.replace("test result:", "inside:")
    );
}
