//! The compiler's part in profiles and coverage. Handlers and natives are timed by the runtime.

mod titles;

pub(crate) use titles::add_titles;
