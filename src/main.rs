fn main() -> std::process::ExitCode {
    lobbyd::cli::main()
}
