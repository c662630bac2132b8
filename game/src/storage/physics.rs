//! What a time was set under, and which times may be compared.

use slipframe_rules::RaceFrameRules;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Physics {
    pub rules_version: u16,
    pub tuning_hash: u64,
}

impl Physics {
    /// Rules 1 with their standard tuning. It stays so when the standard tuning changes.
    pub const FIRST_RELEASE: Self = Self { rules_version: 1, tuning_hash: 0xa0d9_48ad_9614_5ce2 };

    pub fn of(rules: &RaceFrameRules) -> Self {
        Self { rules_version: rules.version(), tuning_hash: rules.tuning_hash() }
    }

    /// Times on a track can be compared if they are of one class, and nothing else decides that.
    /// Rules that drive as earlier ones did get the earlier ones' class here.
    ///
    /// A class is also the ending of its ghosts' file names, so one that is in use never changes.
    pub fn class(self) -> String {
        match self {
            // Rules 2 and 3 drive a lone car as rules 1 did.
            Self::FIRST_RELEASE => String::new(),
            Self { rules_version: 2 | 3, .. } => Self { rules_version: 1, ..self }.class(),
            Self { rules_version, tuning_hash } => {
                format!("-rules{rules_version}-{tuning_hash:016x}")
            }
        }
    }
}
