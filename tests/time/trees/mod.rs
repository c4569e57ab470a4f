//! Behaviour trees: random ones against a model, their rules, nodes and traces, and the library that is built on them.

mod context_actions;
mod forest;
mod model;
mod nodes;
mod random;
mod resting;
mod rules;
mod text;
mod traces;
mod work;
