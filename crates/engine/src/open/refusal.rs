//! Names a file that cannot be read, and says what to do instead.

use hg_protocol::Problem;
use hg_source::Foreign;

const CAPTURE: &str = "Take one with `jcmd PID GC.heap_dump heap.hprof`.";

pub(crate) fn refusal(name: &str, foreign: Foreign) -> Problem {
    let reason = match foreign {
        Foreign::Empty => "is empty. The JVM may have been killed before it wrote anything, or the disk was \
                           full. Take the dump again."
            .into(),
        Foreign::TextHprof => {
            format!(
                "is a text HPROF profile, not a binary heap dump. Give the agent `format=b`, or use the \
                 JVM's own dump. {CAPTURE}"
            )
        }
        Foreign::RecodedHprof => "is a heap dump that was re-encoded as text, as a PowerShell redirect \
                                  does, which destroys it. Copy the original as a binary file."
            .into(),
        Foreign::Phd => "is an OpenJ9 or IBM portable heap dump (PHD), not an HPROF dump. Open it in \
                         Eclipse MAT with the IBM DTFJ adapter."
            .into(),
        Foreign::Javacore => "is an OpenJ9 javacore, a text report of threads with no heap in it. Read it \
                              in an editor or in IBM's Thread and Monitor Dump Analyzer."
            .into(),
        Foreign::V8Snapshot => "is a V8 heap snapshot of a JavaScript program. Open it in the Memory panel \
                                of Chrome DevTools."
            .into(),
        Foreign::ElfCore => "is an ELF core dump. Get a heap dump out of it with `jhsdb jmap --binaryheap \
                             --exe JAVA --core CORE`, using the JDK that crashed."
            .into(),
        Foreign::Perfetto => "is a Perfetto trace, not an HPROF dump. Open it in the Perfetto UI.".into(),
        Foreign::OldJfr => "is a JFR recording in the format 0.9 of Oracle JDK 7 and 8. Open it in JDK \
                            Mission Control."
            .into(),
        Foreign::WebPage => "is a web page. A server may have sent its login or error page in place of the \
                             file: sign in, and fetch it again."
            .into(),
        Foreign::SavedAnalysis => {
            "is an analysis that `heapglass index` saved. Give its dump instead: commands \
                                   find the analysis beside that, or by --index."
                .into()
        }
        Foreign::Archive(format) => {
            format!(
                "is packed as {format}. Unpack it first: dumps are read plain, or as gzip, zstd, zip or tar."
            )
        }
        Foreign::Unknown => format!(
            "is neither a heap dump nor a GC log, a JFR recording or the output of jcmd or jstat about \
             memory. Need a dump? {CAPTURE}"
        ),
    };
    Problem::new(format!("{name} {reason}"))
}
