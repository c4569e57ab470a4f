//! Behaviour trees: random ones against a model, and the rules that are easiest to get wrong.

mod forest;
mod model;
mod random;
mod rules;
mod text;
mod work;
