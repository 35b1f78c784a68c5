//! Adds to a fuzzing corpus what the fixtures lack: small whole dumps, small archives, and queries.

use std::io::{Cursor, Write};
use std::path::PathBuf;

use hg_testkit::ValueType::{Byte, Int, Reference};
use hg_testkit::{Framing, Heap, gzip};
use ruzstd::encoding::{CompressionLevel, compress_to_vec};

fn dump() -> Vec<u8> {
    let mut heap = Heap::default();
    let string = heap.class("java.lang.String", Heap::OBJECT, &[("value", Reference), ("coder", Byte)]);
    let thread = heap.class("java.lang.Thread", Heap::OBJECT, &[("name", Reference)]);
    let map = heap.class("java.util.HashMap", Heap::OBJECT, &[("table", Reference), ("size", Int)]);
    let node = heap.class(
        "java.util.HashMap$Node",
        Heap::OBJECT,
        &[("key", Reference), ("value", Reference), ("next", Reference)],
    );
    let nodes = heap.class("java.util.HashMap$Node[]", Heap::OBJECT, &[]);
    let bytes = heap.primitive_array(Byte, b"main");
    let name = heap.instance(string, &[bytes, 0]);
    let main = heap.instance(thread, &[name]);
    let entry = heap.instance(node, &[name, bytes, 0]);
    let table = heap.object_array(nodes, &[0, entry]);
    let own = heap.instance(map, &[table, 1]);
    heap.thread(main, &[own]);
    heap.set_loader(node, main);
    heap.set_static(map, "ALL", own);
    heap.write(Framing::default()).bytes
}

fn main() -> std::io::Result<()> {
    let corpus = PathBuf::from(std::env::args_os().nth(1).expect("the corpus is given"));
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, method) in [("a", zip::CompressionMethod::Stored), ("b", zip::CompressionMethod::Deflated)] {
        zip.start_file(name, zip::write::SimpleFileOptions::default().compression_method(method))?;
        zip.write_all(&dump())?;
    }
    let queries = [
        r#"SELECT DISTINCT toString(s) AS "a", s.@usedHeapSize * 2 FROM INSTANCEOF java.lang.String s
           WHERE s LIKE ".*a" OR s.value[0] IN (1, 'j')"#,
        r#"SELECT classof(x), COUNT(*), SUM(@length) FROM ".*" x GROUP BY 1
           HAVING MAX(@retainedHeapSize) > 1.5 ORDER BY 2 DESC LIMIT 3"#,
        "SELECT AS RETAINED SET * FROM OBJECTS (SELECT OBJECTS inbounds(b) FROM byte[] b WHERE b NOT IN \
         (SELECT * FROM a.a)) UNION (SELECT * FROM 0x12c00000)",
    ];
    let mut tar = tar::Builder::new(Vec::new());
    for (name, bytes) in [("a", dump()), ("b", gzip(&dump(), 500))] {
        let mut header = tar::Header::new_gnu();
        header.set_size(bytes.len() as u64);
        tar.append_data(&mut header, name, &bytes[..])?;
    }
    let zstd = compress_to_vec(&dump()[..], CompressionLevel::Fastest);
    let packed = [gzip(&dump(), 500), zip.finish()?.into_inner(), tar.into_inner()?, zstd];
    let seeds = packed.map(|bytes| ("packed", bytes)).into_iter().chain([("hprof", dump())]);
    let mut seeds = seeds.chain(queries.map(|query| ("query", query.into()))).enumerate();
    seeds.try_for_each(|(place, (target, bytes))| {
        std::fs::write(corpus.join(target).join(format!("seed-{place}")), bytes)
    })
}
