//! Prints each replay's final checksum and name.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    for path in std::env::args().skip(1) {
        let checksum = referee::final_checksum(&std::fs::read(&path)?);
        println!("{:016x} {path}", checksum.map_err(|error| format!("{path}: {error}"))?);
    }
    Ok(())
}
