//! Finds out what a file holds, and hands each part to its reader.

mod count;
mod members;
mod recording;
mod refusal;
mod text;

use std::cell::Cell;
use std::collections::BTreeSet;
use std::io::Read;
use std::rc::Rc;

use hg_graph::apart;
use hg_heap::Heap;
use hg_hprof::Header;
use hg_protocol::{Activity, Grouped, Phase, Plural, Problem};
use hg_source::{
    Archive, Content, Foreign, Kind, Source, SourceReader, Stream, Tar, Unpacker, UnpackingStream,
};
use hg_vm::{ClassHierarchy, Mapping, Printout, read_hsperfdata};

use crate::base::error::{Error, cause};
use crate::base::host::{Cancelled, Host};
use crate::base::jobs::Split;
use count::Count;
use members::Members;
use refusal::refusal;

const MOST_ENTRIES: usize = 10_000;
/// HotSpot refuses a larger `PerfDataMemorySize`.
const MOST_COUNTER_BYTES: u64 = 2 << 20;

/// A dump's unpacked bytes, or why they cannot be read again.
pub(crate) type Store = Result<Rc<dyn Source>, Problem>;

pub(crate) struct FoundDump {
    pub(crate) name: String,
    pub(crate) header: Header,
    pub(crate) heap: Rc<Heap>,
    pub(crate) store: Store,
    /// Where its index can be split. There are none unless it is the only dump in an undamaged file.
    pub(crate) splits: Rc<[Split]>,
    pub(crate) damage: Vec<Problem>,
}

/// All that one file held. If that is nothing, `problems` and `unrelated` say why not.
#[derive(Default)]
pub(crate) struct Found {
    pub(crate) dumps: Vec<FoundDump>,
    pub(crate) hierarchies: Vec<ClassHierarchy>,
    pub(crate) mappings: Vec<Rc<Mapping>>,
    /// Each with the name of its file or zip entry.
    pub(crate) printouts: Vec<(String, Printout)>,
    pub(crate) problems: Vec<Problem>,
    /// The files and zip entries that are about something else, each with what to say if it came alone.
    pub(crate) unrelated: Vec<(String, Problem)>,
}

/// A jar or a bundle of logs would bury the one message that matters.
pub(crate) fn shorten(problems: &mut Vec<Problem>, place: &str) {
    const LISTED: usize = 5;
    if let unlisted @ 2.. = problems.len().saturating_sub(LISTED) {
        problems.truncate(LISTED);
        let files = Plural(unlisted as u64, "more file");
        problems.push(Problem::new(format!("{files} in {place} cannot be read either.")));
    }
}

pub(crate) fn refuse(name: &str, reason: impl std::fmt::Display) -> Error {
    Error::Problem(Problem::new(format!("{name} cannot be read. {reason}")))
}

fn too_many_entries(name: &str) -> Error {
    refuse(name, format!("It has more than the limit of {} entries.", Grouped(MOST_ENTRIES as u64)))
}

pub(crate) async fn open<H: Host>(host: &H, name: &str, file: Rc<H::File>) -> Result<Found, Cancelled> {
    let reader = SourceReader::new(file.clone());
    let mut opening = Opening { host, reader, reported: Cell::new(0), found: Found::default() };
    let outcome = apart(opening.file(name, file)).await;
    opening.note(name, outcome)?;
    Ok(opening.found)
}

struct Opening<'a, H> {
    host: &'a H,
    reader: SourceReader,
    /// How far into a packed file progress has been reported.
    reported: Cell<u64>,
    found: Found,
}

impl<H: Host> Opening<'_, H> {
    fn note(&mut self, name: &str, outcome: Result<(), Error>) -> Result<(), Cancelled> {
        self.found.problems.push(match outcome {
            Ok(()) => return Ok(()),
            Err(Error::Problem(problem)) => problem,
            Err(Error::Unreadable(error)) => {
                Problem::new(format!("{name} cannot be read: {}.", cause(&error.to_string())))
            }
            Err(Error::OutOfMemory) => Problem::new(format!("There is not enough memory to read {name}.")),
            Err(Error::Cancelled | Error::Lacks(_) | Error::Pending) => return Err(Cancelled),
        });
        Ok(())
    }

    async fn file(&mut self, name: &str, file: Rc<H::File>) -> Result<(), Error> {
        let (kind, head) = self.reader.sniff()?;
        let activity = match kind {
            Kind::Hprof => Activity::Phase(Phase::Count),
            Kind::Text | Kind::Jfr | Kind::PerfData => Activity::Read,
            _ => Activity::Unpack,
        };
        self.host.begin(activity, name, file.size());
        match kind {
            Kind::Hprof => {
                let header = Header::decode(&head).map_err(|error| refuse(name, error))?;
                let count = apart(Count::of_file(self.host, header.id_size, &file)).await?;
                count.check_room(Some(file.size())).map_err(|why| refuse(name, why))?;
                self.add_dumps(name, header, count, Ok(file))
            }
            Kind::Text | Kind::Jfr => {
                apart(self.stream(name, kind, &mut *file.clone().stream(), Some(&*file))).await
            }
            Kind::Zip => apart(self.zip(name)).await,
            _ => match self.reader.content()? {
                Content { kind: Kind::Hprof, layers: 1, head, .. } if kind == Kind::Gzip => {
                    apart(self.packed_dump(name, &head, Members::new(self.host, &*file, &self.reader))).await
                }
                content if content.kind == Kind::Tar => apart(self.tar(name, content)).await,
                content => apart(self.content(name, content)).await,
            },
        }
    }

    async fn zip(&mut self, name: &str) -> Result<(), Error> {
        let Ok(mut archive) = Archive::open(&self.reader) else {
            let message = format!(
                "{name} is a zip file that is cut short or damaged. Only its first entry could be found."
            );
            self.found.problems.push(Problem::new(message));
            return self.content(name, self.reader.first_zip_entry()?).await;
        };
        let entries = archive.files();
        if entries.is_empty() {
            return Err(refuse(name, "It is a zip file with nothing in it."));
        } else if entries.len() > MOST_ENTRIES {
            return Err(too_many_entries(name));
        }
        for (entry, entry_name) in entries {
            let entry_name = format!("{name}/{entry_name}");
            let outcome = async { self.content(&entry_name, archive.content(entry)?).await }.await;
            self.note(&entry_name, outcome)?;
            self.host.advance(0).await?;
        }
        shorten(&mut self.found.problems, name);
        Ok(())
    }

    async fn tar(&mut self, name: &str, content: Content<'_>) -> Result<(), Error> {
        let mut archive = Tar::new(content, &self.reader);
        let mut count = 0;
        for file in archive.files()? {
            let Ok((own_name, content)) = file else {
                let message = format!(
                    "{name} is a tar file that is cut short or damaged, after {}.",
                    Plural(count as u64, "file")
                );
                self.found.problems.push(Problem::new(message));
                return Ok(());
            };
            count += 1;
            if count > MOST_ENTRIES {
                return Err(too_many_entries(name));
            }
            let entry_name = format!("{name}/{own_name}");
            let outcome = async { self.content(&entry_name, content?).await }.await;
            self.note(&entry_name, outcome)?;
            self.advance_packed().await?;
        }
        shorten(&mut self.found.problems, name);
        self.found.problems.extend(archive.finish().err().map(|error| {
            let error = error.to_string();
            let cause = cause(&error);
            Problem::new(format!(
                "{name} is damaged or cut short: {cause}. What was read from it may be wrong."
            ))
        }));
        if count == 0 { Err(refuse(name, "It is a tar file with nothing in it.")) } else { Ok(()) }
    }

    async fn content(&mut self, name: &str, content: Content<'_>) -> Result<(), Error> {
        match content.kind {
            Kind::Hprof => self.packed_dump(name, &content.head, content.reader).await,
            Kind::Text | Kind::Jfr => {
                self.stream(name, content.kind, &mut UnpackingStream::without_copy(content.reader), None)
                    .await
            }
            Kind::PerfData => self.counters(name, content),
            Kind::Foreign(foreign) => self.pass_over(name, foreign),
            Kind::Tar => Err(refuse(name, "It is a tar file inside another archive. Unpack the outer one.")),
            Kind::Zip | Kind::Gzip | Kind::Zstd => {
                Err(refuse(name, "It is a zip file inside another packed file. Unpack the outer one."))
            }
        }
    }

    /// Fails if the file was evidently meant to tell of memory.
    fn pass_over(&mut self, name: &str, foreign: Foreign) -> Result<(), Error> {
        let problem = refusal(name, foreign);
        let is_named_as_dump = name.rsplit('/').next().is_some_and(|own| own.contains(".hprof"));
        let is_stray =
            matches!(foreign, Foreign::Unknown | Foreign::Empty | Foreign::WebPage | Foreign::Javacore);
        if is_named_as_dump || !is_stray {
            return Err(Error::Problem(problem));
        }
        self.found.unrelated.push((name.into(), problem));
        Ok(())
    }

    async fn packed_dump(&mut self, name: &str, head: &[u8], unpacker: impl Unpacker) -> Result<(), Error> {
        let header = Header::decode(head).map_err(|error| refuse(name, error))?;
        let mut stream = UnpackingStream::new(unpacker, self.host.scratch().await);
        let advance = async |_| self.advance_packed().await;
        let count = Count::of_stream(header.id_size, self.host.memory_left(), &mut stream, advance).await?;
        count.check_room(None).map_err(|why| refuse(name, why))?;
        let store = stream.into_copy().map(|copy| copy as Rc<dyn Source>).map_err(|error| {
            Problem::new(format!(
                "Only the histogram can be shown, because the unpacked dump could not be stored: {}. Unpack \
                 {name} and open the result.",
                cause(&error.to_string())
            ))
        });
        self.add_dumps(name, header, count, store)
    }

    #[inline(never)]
    fn add_dumps(&mut self, name: &str, header: Header, count: Count, store: Store) -> Result<(), Error> {
        count.census.check_limits().map_err(|problem| refuse(name, problem.message))?;
        let splits = count.splits();
        let (heaps, mut damage) = Heap::all_in(count.census, header);
        if let Some(failure) = count.failure {
            damage.insert(0, Problem::new(format!("Reading stopped early: {}.", cause(&failure))));
        }
        if heaps.is_empty() {
            let mut reasons = vec!["It is an HPROF file, but no heap is in it."];
            reasons.extend(damage.iter().map(|problem| &*problem.message));
            if damage.is_empty() {
                reasons.push(
                    "If files ending in .p0, .p1 and so on lie beside it, the JVM died before merging them: \
                     append them in order.",
                );
            }
            return Err(refuse(name, reasons.join(" ")));
        }
        let total = heaps.len();
        for (heap, number) in heaps.into_iter().zip(1..) {
            let name = if total == 1 { name.into() } else { format!("{name} (dump {number} of {total})") };
            let store = store.clone();
            let damage = damage.clone();
            let splits = if total == 1 { splits.clone() } else { Rc::default() };
            self.found.dumps.push(FoundDump { name, header, heap: Rc::new(heap), store, splits, damage });
        }
        Ok(())
    }

    /// A recording or a text. Where there is a `file`, the stream is that, and is not being unpacked.
    async fn stream(
        &mut self,
        name: &str,
        kind: Kind,
        stream: &mut dyn Stream,
        file: Option<&dyn Source>,
    ) -> Result<(), Error> {
        let advance = async |bytes| {
            if file.is_some() { self.host.advance(bytes).await } else { self.advance_packed().await }
        };
        let (printout, problems) = match kind {
            Kind::Jfr => recording::read(name, stream, file, advance).await?,
            _ => text::read(name, stream, advance).await?,
        };
        if printout.is_empty() && problems.is_empty() {
            return match printout.advice {
                Some(advice) => Err(refuse(name, advice)),
                None => self.pass_over(name, Foreign::Unknown),
            };
        }
        self.found.problems.extend(problems);
        self.add_printout(name, printout);
        Ok(())
    }

    fn counters(&mut self, name: &str, content: Content<'_>) -> Result<(), Error> {
        let mut bytes = Vec::new();
        content.reader.take(MOST_COUNTER_BYTES).read_to_end(&mut bytes)?;
        let track = read_hsperfdata(&bytes).map_err(|reason| refuse(name, reason))?;
        self.add_printout(name, Printout::of_tracks(vec![track]));
        Ok(())
    }

    fn add_printout(&mut self, name: &str, mut printout: Printout) {
        let damage: BTreeSet<&String> = printout.tracks.iter().flat_map(|track| &track.damage).collect();
        self.found.problems.extend(damage.into_iter().map(|what| Problem::new(format!("{name} {what}"))));
        self.found.hierarchies.extend(printout.hierarchy.take());
        self.found.mappings.extend(printout.mapping.take().map(Rc::new));
        self.found.printouts.extend(Some((name.into(), printout)).filter(|(_, read)| !read.is_empty()));
    }

    async fn advance_packed(&self) -> Result<(), Cancelled> {
        let position = self.reader.position();
        self.host.advance(position.saturating_sub(self.reported.replace(position))).await
    }
}
