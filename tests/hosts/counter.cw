// For state.c.
native query step(size: float, note: string) -> int
native action walk() -> int

script Main {
  saved var count: int
  on Start { let steps = wait walk(); print("walked {steps}") }
  on Tick { count += step(1.5, "hop"); print(count) }
}
