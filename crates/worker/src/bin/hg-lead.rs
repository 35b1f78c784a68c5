fn main() {
    hg_worker::serve_as_lead();
}
