//! The analyses of a linked heap: what is retained, by whom, and what is wasted.
//! Knows nothing of records, workers, views or wording: its results are object ids and numbers.
//!
//! Its layers, from the bottom up. Each imports only from those before it.
//!
//! | Layer | What it adds |
//! |---|---|
//! | `retained` | Retained sizes of objects and of sets, and rankings by them |
//! | `paths` | Paths from the roots, the field that holds an object, and what cutting a reference frees |
//! | `breakdown` | Putting any objects into groups, by holder or by how their collections are filled |
//! | `strings` | Which arrays hold live strings' text, and searching that text |
//! | `verdict` | Where bytes pile up, whose code holds them, and the cuts that prove it |
//! | `waste` | Duplicates, empty and sparse collections, and boxes |

mod breakdown;
mod paths;
mod retained;
mod strings;
mod verdict;
mod waste;

pub use breakdown::{Band, Bins, Group, Grouping, HolderSearch, NearestHolder, entry_bytes};
pub use paths::{
    Author, Branch, BranchEdge, HolderKind, Holders, Holding, MarksAfterCuts, Merged, Paths, Place, Reached,
    Step, stable_name,
};
pub use retained::{ClassSum, ObjectSet, ObjectWeights, Retained, retained_by_sets};
pub use strings::{Found, Matches, TextFinder, TextSearch, Texts};
pub use verdict::{
    Aim, Authors, Bulk, Claim, Contents, Held, LiveSizes, Namer, Pile, Proof, Survey, class_folders, prove,
};
pub use waste::{ArrayHasher, Waste, WasteFinder, WasteRules, Wasted, WastedGroup};
