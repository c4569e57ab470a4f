//! The processor features that generated code may need.

/// A set of features, one bit each in the order of `NAMES`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Features(pub u32);

macro_rules! features {
    ($($name:tt)*) => {
        const NAMES: &[&str] = &[$($name),*];

        #[cfg(target_arch = "x86_64")]
        fn detect() -> impl Iterator<Item = bool> {
            [$(std::arch::is_x86_feature_detected!($name)),*].into_iter()
        }
    };
}

features!("sse3" "ssse3" "sse4.1" "sse4.2" "popcnt" "avx" "bmi1" "lzcnt" "avx2" "bmi2");

#[cfg(not(target_arch = "x86_64"))]
fn detect() -> impl Iterator<Item = bool> {
    std::iter::empty()
}

impl Features {
    pub const V2: Features = Features(0b1_1111);
    pub const JAGUAR: Features = Features(0b1111_1111);

    pub fn detected() -> Features {
        Features(detect().zip(0..).map(|(has, bit)| u32::from(has) << bit).sum())
    }

    pub fn with(self, other: Features) -> Features {
        Features(self.0 | other.0)
    }

    pub fn names(self) -> Vec<&'static str> {
        NAMES.iter().zip(0..).filter(|(_, bit)| self.0 >> bit & 1 != 0).map(|(name, _)| *name).collect()
    }

    /// Those of these that this processor lacks.
    pub fn missing_here(self) -> Vec<String> {
        Features(self.0 & !Features::detected().0).names().into_iter().map(String::from).collect()
    }
}
