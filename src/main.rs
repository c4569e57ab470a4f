//! The `cuewire` command.

fn main() -> std::process::ExitCode {
    cuewire::cli::main()
}
