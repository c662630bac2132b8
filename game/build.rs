//! Gives the Windows program its icon and name.

const ICON: &str = "../packaging/slipframe.ico";

fn main() -> std::io::Result<()> {
    println!("cargo::rerun-if-changed={ICON}");
    if std::env::var_os("CARGO_CFG_WINDOWS").is_none() {
        return Ok(());
    }
    winresource::WindowsResource::new()
        .set_icon(ICON)
        .set("ProductName", "Slipframe")
        .set("FileDescription", "Slipframe")
        .compile()
}
