script Main {
  // A `defer` raises nothing while its track is stuck.
  on Start {
    together {
      track { defer { signal a }; wait signal b }   //! error
      track { wait signal a; signal b }
    }
  }
  // These do run: at the end of a block, and when a race or the end of a block cancels them.
  on Start {
    together {
      track { { defer { signal a } }; wait signal b }
      track { wait signal a; race { track { defer { signal c }; wait signal b }; track { wait frames(1) } } }
      track { wait signal c; background { defer { signal b }; wait signal b } }
    }
  }
}
