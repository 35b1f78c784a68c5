//! The engine, on heaps whose answers are planted.

mod android;
mod assignable;
mod breakdowns;
mod counting;
mod damage;
mod fixes;
mod helpers;
mod hiding;
mod holding;
mod linking;
mod memory;
mod phases;
mod pictures;
mod printouts;
mod queries;
mod random;
mod serving;
mod sizes;
mod tangle;
mod verdict;
mod views;
