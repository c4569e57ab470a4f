// The sentries of `resume.cw` with nothing to wait for, to tell the memory that waiting takes from the rest.

script Sentry { param stride: int }

script Main {
  on Start { for i in 0..10_000 { spawn Sentry(i % 7) } }
}
