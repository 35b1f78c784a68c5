//! Which of Android's heaps each object is in.

use hg_graph::{Loader, OutOfMemory, Saver, Stop, push};
use hg_protocol::Space;

use super::ObjectId;

/// Objects come heap by heap, so there are few runs.
#[derive(Default)]
pub(super) struct Spaces {
    /// The first object of each run.
    runs: Vec<(u32, Space)>,
}

impl Spaces {
    /// Objects must come in order.
    pub(super) fn note(&mut self, object: u32, space: Space) -> Result<(), OutOfMemory> {
        if self.runs.last().map_or(Space::App, |run| run.1) == space {
            Ok(())
        } else {
            push(&mut self.runs, (object, space))
        }
    }

    pub(super) fn of(&self, object: ObjectId) -> Space {
        self.runs[..self.runs.partition_point(|run| run.0 <= object.0)].last().map_or(Space::App, |run| run.1)
    }
}

/// The default heap is the app's too.
pub(super) fn space_of_code(code: u32) -> Space {
    match u8::try_from(code) {
        Ok(b'Z') => Space::Zygote,
        Ok(b'I') => Space::Image,
        _ => Space::App,
    }
}

impl Spaces {
    pub(super) fn save(&self, out: &mut Saver) -> std::io::Result<()> {
        out.all(self.runs.iter().map(|&(first, space)| [first, space as u32]))
    }

    pub(super) async fn load(input: &mut Loader<'_>) -> Result<Spaces, Stop> {
        let run = |[first, space]: [u32; 2]| {
            Some((first, Space::ALL.into_iter().find(|&own| own as u32 == space)?))
        };
        let runs: Option<_> = input.column().await?.into_iter().map(run).collect();
        Ok(Spaces { runs: runs.ok_or_else(Loader::damaged)? })
    }
}
