//! Readers for what a JVM prints about itself, one per format. Knows nothing of heap dumps or files.

mod class_hierarchy;

pub use class_hierarchy::{ClassHierarchy, DeclaredClass};
