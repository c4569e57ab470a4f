//! What makes generated code faster without changing what it means. The interpreter uses none of it.

pub(crate) mod filter;
