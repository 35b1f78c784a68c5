//! Shows lists, sets, queues and maps as their elements.

mod counting;
mod header;
mod room;

use std::iter::{once, successors};

use crate::classes::Shape;
use crate::index::ObjectId;
use crate::links::Linked;
pub(super) use counting::Counts;
pub(crate) use header::Header;

const KEY: &str = "key|_key|referent";
const VALUE: &str = "val|value|_value";
const NEXT: &str = "next|_next|nextInKeyBucket";
const ITEM: &str = "item|element|data";
/// The limit on a tree's height, against cycles. A red-black tree of 2^32 entries is at most half as high.
const MOST_HEIGHT: usize = 128;

/// An element of a list or set is a value without a key.
#[derive(Clone, Copy)]
pub struct Entry {
    pub key: Option<ObjectId>,
    pub value: Option<ObjectId>,
    /// The collection's own object for it, unless it lies in an array.
    pub node: Option<ObjectId>,
}

impl Entry {
    pub fn element(value: Option<ObjectId>) -> Entry {
        Entry { key: None, value, node: None }
    }

    pub(super) fn pair(key: Option<ObjectId>, value: Option<ObjectId>) -> Entry {
        Entry { key, value, node: None }
    }
}

impl Linked<'_> {
    /// The key of a map's entry object.
    pub fn entry_key(self, entry: ObjectId) -> Option<ObjectId> {
        self.follow(entry, KEY)
    }

    /// What a map's entry object holds.
    pub fn entry(self, node: ObjectId) -> Entry {
        let value = self.follow(node, VALUE).or_else(|| self.follow(node, "valueReference.referent"));
        Entry { key: self.entry_key(node), value, node: Some(node) }
    }

    /// The object between an entry's node and its value, in a cache that has one.
    pub fn value_holder(self, entry: Entry) -> Option<ObjectId> {
        let node = entry.node?;
        let next = self.follow(node, VALUE).or_else(|| self.follow(node, "valueReference"));
        next.filter(|&next| entry.key.is_some() && Some(next) != entry.value)
    }

    pub fn is_entry(self, object: ObjectId) -> bool {
        KEY.split('|').any(|name| self.has_field(object, name))
            && VALUE.split('|').chain(["valueReference"]).any(|name| self.has_field(object, name))
    }
}

/// What a view of a map has of each entry.
#[derive(Clone, Copy, PartialEq)]
enum Shown {
    All,
    Keys,
    Values,
}

#[derive(Clone, Copy)]
pub struct Collection {
    object: ObjectId,
    pub(super) shape: Shape,
    shown: Shown,
    /// Each value is inside a node of a cache's.
    is_cached: bool,
    /// The size that it states, if it keeps one.
    size: Option<u32>,
    /// Otherwise its size, once that has been counted.
    counted: Option<u32>,
    start: u32,
}

impl Collection {
    /// One of the JDK's that calls itself empty and is not has had its numbers wiped, and must be counted.
    fn doubted(self, linked: Linked) -> Collection {
        let is_jdks = linked
            .heap
            .classes
            .lineage(linked.index.class(self.object))
            .any(|class| class.name.starts_with("java.util.") && class.declares(self.shape.field()));
        let has_element =
            || self.stored(linked).next().is_some_and(|entry| entry.key.or(entry.value).is_some());
        match self.shape {
            _ if !is_jdks || !has_element() => self,
            Shape::Array(array) => Collection { shape: Shape::Sparse(array), size: None, ..self },
            _ => Collection { size: None, ..self },
        }
    }

    pub fn is_map(self) -> bool {
        use Shape::{Columns, Empty, Entries, NestedPairs, Ordinals, Pair, Pairs, Segments, Table, Tree};
        self.shown == Shown::All
            && matches!(
                self.shape,
                Columns(..)
                    | NestedPairs(_)
                    | Entries(..)
                    | Table(_)
                    | Segments(_)
                    | Tree(_)
                    | Pairs(_)
                    | Ordinals(_)
                    | Pair(..)
                    | Empty { is_map: true }
            )
    }

    pub fn stated_size(self) -> Option<u32> {
        self.size
    }

    pub fn size(self, linked: Linked) -> u32 {
        self.size.or(self.counted).unwrap_or_else(|| self.entries(linked).count() as u32)
    }

    /// In the order of iteration, where the collection has one.
    pub fn entries<'a>(self, linked: Linked<'a>) -> impl Iterator<Item = Entry> + use<'a> {
        let entries = self.stored(linked).take(self.size.map_or(usize::MAX, |size| size as usize));
        let unwrapped = move |entry: Entry| {
            let value = entry.value.and_then(|node| linked.follow(node, "value"));
            let is_reference = |&value: &ObjectId| linked.class(value).name.ends_with("ValueReference");
            let referent = value.filter(is_reference).map(|reference| linked.follow(reference, "referent"));
            Entry { value: referent.unwrap_or(value), ..entry }
        };
        let entries = entries.map(move |entry| if self.is_cached { unwrapped(entry) } else { entry });
        entries.map(move |entry| match self.shown {
            Shown::All => entry,
            Shown::Keys => Entry { key: None, value: entry.key, ..entry },
            Shown::Values => Entry { key: None, ..entry },
        })
    }

    /// The cells of a list in which each is a list too, from this one on. Any other collection has none.
    pub fn cells<'a>(self, linked: Linked<'a>) -> impl Iterator<Item = ObjectId> + use<'a> {
        let fields = if let Shape::Cons(rest, first) = self.shape { Some((rest, first)) } else { None };
        fields.into_iter().flat_map(move |(rest, first)| {
            chain(linked, Some(self.object), rest).take_while(move |&cell| linked.has_field(cell, first))
        })
    }

    fn stored<'a>(self, linked: Linked<'a>) -> Box<dyn Iterator<Item = Entry> + 'a> {
        let field = move |name| linked.follow(self.object, name);
        let element = Entry::element;
        let entry = move |node| linked.entry(node);
        // A damaged dump may have a cycle where the JDK never would.
        let most = linked.index.objects() as usize;
        let chain = move |first, next| chain(linked, first, next);
        let bins = move |table| {
            let nodes = linked
                .elements(table)
                .flat_map(move |(_, bin)| chain(linked.follow(bin, "first").or(Some(bin)), NEXT));
            nodes.take(most).filter(move |&node| !linked.has_field(node, "nextTable")).map(entry)
        };
        match self.shape {
            Shape::Array(array) => Box::new(linked.slots(field(array)).map(element)),
            Shape::Sparse(array) => {
                Box::new(linked.elements(field(array)).map(move |found| element(Some(found.1))))
            }
            Shape::Ring(array, _) => {
                let part = |is_late| {
                    linked.elements(field(array)).filter(move |found| (found.0 >= self.start) == is_late)
                };
                Box::new(part(true).chain(part(false)).map(move |found| element(Some(found.1))))
            }
            Shape::Chain { first, keeps_nulls } => {
                let item =
                    move |node| Entry { key: None, value: linked.follow(node, ITEM), node: Some(node) };
                let items = chain(field(first), "next").take(most).map(item);
                Box::new(items.filter(move |item| keeps_nulls || item.value.is_some()))
            }
            Shape::Entries(first, next) => {
                // A skip list has no size, and marks its removed entries with nulls.
                let is_live =
                    move |entry: &Entry| self.size.is_some() || entry.key.and(entry.value).is_some();
                Box::new(chain(field(first), next).take(most).map(entry).filter(is_live))
            }
            // While a concurrent map grows, the bins that have moved are in its next table.
            Shape::Table(table) => Box::new(
                field("entryForNullKey")
                    .map(entry)
                    .into_iter()
                    .chain(bins(field(table)))
                    .chain(bins(field("nextTable"))),
            ),
            Shape::Segments(segments) => {
                let tables = linked.elements(field(segments)).map(move |(_, segment)| {
                    linked.follow(segment, "table.array").or(linked.follow(segment, "table"))
                });
                Box::new(tables.flat_map(bins).take(most))
            }
            Shape::Tree(root) => Box::new(in_order(linked, field(root)).take(most).map(entry)),
            Shape::Pairs(array) => {
                let mut slots = linked.slots(field(array));
                let pairs = std::iter::from_fn(move || Some(Entry::pair(slots.next()?, slots.next()?)));
                Box::new(pairs.filter(|entry| entry.key.or(entry.value).is_some()))
            }
            Shape::Ordinals(values) => {
                let pairs = linked.slots(field("keyUniverse")).zip(linked.slots(field(values)));
                Box::new(pairs.filter(|pair| pair.1.is_some()).map(|(key, value)| Entry::pair(key, value)))
            }
            Shape::Few(first, second) => {
                let empty = linked.heap.boot_static("java.util.ImmutableCollections", "EMPTY");
                let empty = empty.and_then(|value| linked.index.find(value.target()?));
                Box::new(
                    once(field(first))
                        .chain(field(second).filter(|&found| Some(found) != empty).map(Some))
                        .map(element),
                )
            }
            Shape::Pair(key, value) => Box::new(once(Entry::pair(field(key), field(value)))),
            Shape::Columns(values, keys) => {
                let pairs = linked.slots(field(keys)).zip(linked.slots(field(values)));
                Box::new(
                    pairs
                        .filter(|pair| pair.0.or(pair.1).is_some())
                        .map(|(key, value)| Entry::pair(key, value)),
                )
            }
            Shape::Cons(_, first) => {
                Box::new(self.cells(linked).map(move |cell| element(linked.follow(cell, first))))
            }
            Shape::Nested(fields) => {
                Box::new(linked.nested_elements(fields.split(' ').filter_map(field).collect()).take(most))
            }
            Shape::NestedPairs(top) => Box::new(linked.nested_pairs(field(top)).take(most)),
            Shape::Keys(_) | Shape::Values(_) | Shape::Cache(_) | Shape::Same(_) | Shape::Empty { .. } => {
                Box::new(std::iter::empty())
            }
        }
    }
}

/// The nodes from `first` on, each once even if they run in a circle (Brent, "An Improved Monte Carlo
/// Factorization Algorithm", 1980).
fn chain<'a>(
    linked: Linked<'a>,
    first: Option<ObjectId>,
    next: &'static str,
) -> impl Iterator<Item = ObjectId> + 'a {
    let step = move |&node: &ObjectId| linked.follow(node, next);
    let nodes = move || successors(first, step);
    // A second walk runs three times as fast, and so has found a circle before the first closes it.
    let mut scout = nodes().zip(0_usize..);
    let mut landmark = None;
    let mut length = None;
    nodes().zip(0..).map_while(move |(node, place)| {
        for (ahead, distance) in scout.by_ref().take(if length.is_some() { 0 } else { 3 }) {
            if let Some((_, since)) = landmark.filter(|&(marked, _)| marked == ahead) {
                let circle = distance - since;
                length = nodes()
                    .zip(nodes().skip(circle))
                    .position(|(one, other)| one == other)
                    .map(|tail| tail + circle);
                break;
            } else if (distance + 1).is_power_of_two() {
                landmark = Some((ahead, distance));
            }
        }
        length.is_none_or(|length| place < length).then_some(node)
    })
}

fn in_order(linked: Linked, mut next: Option<ObjectId>) -> impl Iterator<Item = ObjectId> {
    let mut above = Vec::new();
    std::iter::from_fn(move || {
        above.extend(successors(next, |&node| linked.follow(node, "left")).take(MOST_HEIGHT - above.len()));
        let node = above.pop()?;
        next = linked.follow(node, "right");
        Some(node)
    })
}
