//! The C library for shipping. Linking the runtime brings its C API along.

use runtime as _;
