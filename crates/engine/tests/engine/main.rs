//! The engine, on heaps whose answers are planted.

mod assignable;
mod counting;
mod damage;
mod random;
mod sizes;
mod views;
