//! How one object refers to another, in words.

use std::io;

use hg_analysis::{Branch, BranchEdge, Place, Reached};
use hg_heap::{Linked, ObjectId, Reader, Via};

use super::roots::root_words;

/// How one object refers to another.
#[derive(Default)]
pub(crate) struct Link {
    pub(crate) label: String,
    pub(crate) declared_in: Option<String>,
    pub(crate) is_static: bool,
}

impl Link {
    fn plain(label: impl Into<String>) -> Link {
        Link { label: label.into(), ..Link::default() }
    }

    pub(crate) fn of(linked: Linked, source: ObjectId, slot: u32) -> Link {
        let heap = linked.heap;
        let via = linked.via(source, slot);
        Link::plain(match via {
            Via::Field(class, field) | Via::Static(class, field) => {
                let label = field.name.to_string();
                let declared_in = Some(heap.classes[class].name.to_string());
                return Link { label, declared_in, is_static: matches!(via, Via::Static(..)) };
            }
            Via::Element(place) => format!("[{place}]"),
            Via::Local(local) => {
                match local.frame.and_then(|frame| heap.frames(local.trace).get(frame as usize)) {
                    Some(frame) => format!("<local in {}>", frame.method),
                    None => format!("<{}>", root_words(local.kind).0),
                }
            }
            Via::Class => "<class>".into(),
            Via::Superclass => "<superclass>".into(),
            Via::Loader => "<loader>".into(),
            Via::Signers => "<signers>".into(),
            Via::ProtectionDomain => "<protection domain>".into(),
            Via::Defined => DEFINED.into(),
        })
    }

    /// How the objects of a branch are reached from those of `parent`.
    pub(crate) fn of_branch(linked: Linked, parent: &Branch, branch: &Branch) -> Link {
        Link::plain(match branch.edge {
            BranchEdge::Slot(slot) => return Link::of(linked, parent.example, slot),
            BranchEdge::Indirect => "",
            BranchEdge::Element => "[…]",
            BranchEdge::Key => KEY,
            BranchEdge::Local => "<local>",
            BranchEdge::Defined => DEFINED,
        })
    }

    /// The name by which a path can be told to avoid it, if it is a field.
    pub(crate) fn exclusion(&self) -> Option<String> {
        Some(format!("{}.{}", self.declared_in.as_ref()?, self.label))
    }
}

const DEFINED: &str = "<defined class>";
const KEY: &str = "<key>";

pub(crate) fn key_label(reader: &mut Reader, key: Option<ObjectId>) -> io::Result<String> {
    Ok(format!("[{}]", hg_preview::preview_key(reader, key)?))
}

/// `None` where a path starts.
pub(crate) fn step_link(
    reader: &mut Reader,
    linked: Linked,
    holder: ObjectId,
    reached: Reached,
) -> io::Result<Option<Link>> {
    Ok(Some(match reached {
        Reached::First => return Ok(None),
        Reached::By(edge) => Link::of(linked, holder, edge.slot),
        Reached::In(Place::At(place)) => Link::plain(format!("[{place}]")),
        Reached::In(Place::Under(key)) => Link::plain(key_label(reader, key)?),
        Reached::In(Place::Key) => Link::plain(KEY),
        Reached::In(Place::Somewhere) => Link::plain("<element>"),
    }))
}
