//! The engine, on heaps whose answers are planted.

mod android;
mod assignable;
mod counting;
mod damage;
mod fixes;
mod holding;
mod memory;
mod printouts;
mod queries;
mod random;
mod sizes;
mod stages;
mod tangle;
mod views;
