//! The algorithms against slow, obvious ones, and on the shapes that break clever ones.

mod analysis;
mod large;
mod oracle;
mod partner;
mod revising;
mod shapes;
mod threads;
