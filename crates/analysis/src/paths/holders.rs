//! Finds the reference on an object's path that says most about who holds it.

use std::cell::RefCell;

use foldhash::HashMap;
use hg_graph::Edge;
use hg_heap::{Linked, ObjectId, Via, is_invented};

use super::Author;

pub(crate) const THREAD_LOCAL_ENTRY: &str = "java.lang.ThreadLocal$ThreadLocalMap$Entry";
const MOST_STEPS: usize = 2000;
/// An object with more edges than this has them looked through only once.
const FEW_EDGES: usize = 64;

/// What kind of reference holds an object, in rising order of how much it tells the application's author.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum HolderKind {
    /// The object is a root itself, or nothing on its path can be named.
    Root,
    /// A field of a thread, or a local in the platform's code.
    Thread,
    PlatformStatic,
    LibraryField,
    OwnLocal,
    ThreadLocal,
    OwnField,
    OwnStatic,
}

/// The reference to blame for an object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Holding {
    pub kind: HolderKind,
    /// For a root, `source` and `target` are the same object.
    pub source: ObjectId,
    pub target: ObjectId,
    pub slot: u32,
}

pub struct Holders<'a> {
    pub linked: Linked<'a>,
    author_by_class: Vec<Author>,
    /// For some links of long lists, the first link of the list.
    head_by_link: RefCell<HashMap<ObjectId, ObjectId>>,
    /// For objects with many edges, such as a thread with a deep stack: the best holding of each target.
    holdings_by_source: RefCell<HashMap<ObjectId, HashMap<ObjectId, Holding>>>,
}

impl<'a> Holders<'a> {
    pub fn new(linked: Linked<'a>) -> Holders<'a> {
        let author_by_class = linked.heap.classes.iter().map(|(_, class)| Author::of(&class.name)).collect();
        Holders {
            linked,
            author_by_class,
            head_by_link: RefCell::default(),
            holdings_by_source: RefCell::default(),
        }
    }

    /// Climbs while the holder is of the same class. Long climbs leave shortcuts, so that all links of a list
    /// together take linear time.
    fn head(&self, link: ObjectId) -> ObjectId {
        const SHORTCUT_EVERY: usize = 32;
        let Linked { index, links, .. } = self.linked;
        let is_link = |holder: &ObjectId| {
            index.class(*holder) == index.class(link) && index.described_class(link).is_none()
        };
        let head_by_link = &mut *self.head_by_link.borrow_mut();
        let mut passed = Vec::new();
        let mut head = link;
        for step in 1.. {
            let Some(holder) = links.marks.holder(head).filter(is_link) else { break };
            head = head_by_link.get(&holder).copied().unwrap_or(holder);
            passed.extend((step % SHORTCUT_EVERY == 0).then_some(holder));
        }
        head_by_link.extend(passed.into_iter().map(|link| (link, head)));
        head
    }

    fn is_thread(&self, object: ObjectId) -> bool {
        self.linked.links.thread(object).is_some()
    }

    fn kind(&self, source: ObjectId, edge: Edge) -> Option<HolderKind> {
        let Linked { heap, index, .. } = self.linked;
        Some(match self.linked.via(source, edge.slot) {
            Via::Static(_, field) if is_invented(&field.name) => return None,
            Via::Static(class, _) => match self.author_by_class[class.index()] {
                Author::Own => HolderKind::OwnStatic,
                Author::Library => HolderKind::LibraryField,
                Author::Platform => HolderKind::PlatformStatic,
            },
            Via::Field(class, field) => match self.author_by_class[class.index()] {
                Author::Platform if self.is_thread(source) => HolderKind::Thread,
                Author::Platform if &*heap.classes[class].name == THREAD_LOCAL_ENTRY => {
                    HolderKind::ThreadLocal
                }
                Author::Platform => return None,
                // A field with a dollar is the compiler's, and a link between objects of one class names no
                // owner.
                _ if field.name.contains('$') || index.class(source) == index.class(edge.target) => {
                    return None;
                }
                Author::Own => HolderKind::OwnField,
                Author::Library => HolderKind::LibraryField,
            },
            Via::Local(local) => {
                match local.frame.and_then(|frame| heap.frames(local.trace).get(frame as usize)) {
                    Some(frame) if Author::of(&frame.method) != Author::Platform => HolderKind::OwnLocal,
                    _ => HolderKind::Thread,
                }
            }
            _ => return None,
        })
    }

    /// The best of the references from `source` to `target`.
    fn holding(&self, source: ObjectId, target: ObjectId) -> Option<Holding> {
        let Linked { heap, index, links } = self.linked;
        let class = self.linked.index.class(source);
        let may_tell = self.author_by_class[class.index()] != Author::Platform
            || index.described_class(source).is_some()
            || &*heap.classes[class].name == THREAD_LOCAL_ENTRY
            || self.is_thread(source);
        if !may_tell || heap.is_object_array(class) {
            return None;
        }
        let holding = |edge: Edge| {
            let counts = links.marks.counts(links.marks.strength(source), edge.strength, edge.target);
            let kind = counts.then(|| self.kind(source, edge))??;
            Some(Holding { kind, source, target: edge.target, slot: edge.slot })
        };
        let edges = || links.graph.edges(source);
        if edges().nth(FEW_EDGES).is_none() {
            return edges().filter(|edge| edge.target == target).filter_map(holding).reduce(better);
        }
        let all = || {
            let mut by_target = HashMap::default();
            for found in edges().filter_map(holding) {
                by_target
                    .entry(found.target)
                    .and_modify(|best| *best = better(*best, found))
                    .or_insert(found);
            }
            by_target
        };
        self.holdings_by_source.borrow_mut().entry(source).or_insert_with(all).get(&target).copied()
    }

    /// The best reference on the object's shortest path. It proves nothing, and scans nothing.
    pub fn on_path(&self, object: ObjectId) -> Holding {
        let marks = &self.linked.links.marks;
        let mut best = None::<Holding>;
        let mut target = object;
        for _ in 0..MOST_STEPS {
            target = self.head(target);
            let Some(source) = marks.holder(target) else { break };
            let found = self.holding(source, std::mem::replace(&mut target, source));
            best = best.into_iter().chain(found).reduce(better);
            if found.is_some_and(|found| self.ends_search(found)) {
                break;
            }
        }
        best.unwrap_or(Holding { kind: HolderKind::Root, source: target, target, slot: 0 })
    }

    /// Whether to look no further up. A field of a library's object may itself be held by the application.
    fn ends_search(&self, holding: Holding) -> bool {
        holding.kind != HolderKind::LibraryField
            || self.linked.index.described_class(holding.source).is_some()
    }
}

/// The holding that tells more, or the first of two that tell as much.
fn better(first: Holding, second: Holding) -> Holding {
    if second.kind > first.kind { second } else { first }
}
