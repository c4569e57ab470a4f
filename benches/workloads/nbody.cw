struct Body { position: vec3, velocity: vec3, mass: float }

const DT = 0.01

script Main {
  var bodies: [Body; 5]

  fn advance() {
    for i in 0..bodies.len() {
      for j in i + 1..bodies.len() {
        let apart = bodies[i].position - bodies[j].position
        let squared = dot(apart, apart)
        let pull = DT / (squared * sqrt(squared))
        bodies[i].velocity -= apart * (bodies[j].mass * pull)
        bodies[j].velocity += apart * (bodies[i].mass * pull)
      }
    }
    for i in 0..bodies.len() { bodies[i].position += bodies[i].velocity * DT }
  }

  on Tick {
    bodies = [
      Body(vec3(0, 0, 0), vec3(0, 0, 0), 39.478),
      Body(vec3(4.841, -1.160, -0.104), vec3(0.606, 2.812, -0.025), 0.0377),
      Body(vec3(8.343, 4.125, -0.404), vec3(-1.011, 1.826, 0.008), 0.0113),
      Body(vec3(12.894, -15.111, -0.223), vec3(1.083, 0.869, -0.011), 0.0017),
      Body(vec3(15.380, -25.919, 0.179), vec3(0.979, 0.595, -0.035), 0.0020),
    ]
    for _step in 0..10000 { advance() }
    // Lua has only doubles, so the last digits differ.
    for body in bodies {
      report(int(floor(body.position.x * 10)))
      report(int(floor(body.position.y * 10)))
    }
  }
}
