script Main {
  var small: string<4>
  var words: list<string<3>, 2> = ["one", "two"]
  on Start {
    var text = "é"
    for i in 0..7 { text += text }    //! fault overflow
    print(text.len())                 //> 254
    print((text + text).len())        //> 508
    small = "a{text}b"                //! fault overflow
    print(small)                      //> aé
    print(words.contains(words[0] + "s"))  //> false
    print("{-7:.2} {2.5:.0} {vec3(1, 2, 3):.1}")  //> -7.00 2 (1.0, 2.0, 3.0)
    print("\u{E9}\t\"{"in{1}"}\\")    //> é	"in1\
  }
}
