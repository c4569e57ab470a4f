//! Timing several peers in turns, so that whatever else the machine does falls on all alike.

use std::time::Duration;

const TURNS: usize = 15;
const TURN: Duration = Duration::from_millis(20);
/// A peer takes no more turns once it has had this long.
const PATIENCE: Duration = Duration::from_secs(2);

/// The seconds of each step, by turn.
pub struct Samples(Vec<Vec<f64>>);

/// A peer whose first step took longer than `PATIENCE` has only that one.
pub fn in_turns(first_steps: &[Duration], mut step: impl FnMut(usize) -> Duration) -> Vec<Samples> {
    let slow = |first: &Duration| Samples(Vec::from_iter((*first > PATIENCE).then(|| vec![first.as_secs_f64()])));
    let mut all: Vec<Samples> = first_steps.iter().map(slow).collect();
    for _ in 0..TURNS {
        for (column, samples) in all.iter_mut().enumerate() {
            if samples.0.iter().flatten().sum::<f64>() > PATIENCE.as_secs_f64() {
                continue;
            }
            let (mut times, mut total) = (Vec::new(), Duration::ZERO);
            while total < TURN {
                let time = step(column);
                times.push(time.as_secs_f64());
                total += time;
            }
            samples.0.push(times);
        }
    }
    all
}

impl Samples {
    /// The mean step of the median turn.
    pub fn mean(&self) -> f64 {
        percentile(self.0.iter().map(|turn| turn.iter().sum::<f64>() / turn.len() as f64).collect(), 50)
    }

    /// Of all steps. With under a hundred, it is the slowest.
    pub fn ninety_ninth(&self) -> f64 {
        percentile(self.0.concat(), 99)
    }
}

fn percentile(mut values: Vec<f64>, percent: usize) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() * percent / 100]
}
