// A large argument costs budget at its turn, and a string is cut at its turn, whatever the order of the parameters.
//$ --budget 1
event Sent(short: string<1>, number: int, large: [long; 400])

script Main {
  var large: [long; 400]
  var zero = 0
  var word = "long"
  on Start {
    emit Sent(large: large, number: 1 / zero, short: "a")  //! fault budget
  }
  on Start {
    emit Sent(number: 1, large: large, short: word)  //! fault budget
  }
}
