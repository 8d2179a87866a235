// Every predicate, signed and unsigned.
//! format: 1
//! gpu: NVIDIA H200 (sm_90), driver 580.178.04, tileiras 13.5.37
entry @cmpi() {
  %a = constant <i32: [1, -1, -2147483648, 7]> : tile<4xi32>
  %b = constant <i32: [2, 1, 2147483647, 7]> : tile<4xi32>
  %seq = cmpi equal %a, %b, signed : tile<4xi32> -> tile<4xi1>
  //! want %seq: 0 0 0 1
  %sne = cmpi not_equal %a, %b, signed : tile<4xi32> -> tile<4xi1>
  //! want %sne: 1 1 1 0
  %slt = cmpi less_than %a, %b, signed : tile<4xi32> -> tile<4xi1>
  //! want %slt: 1 1 1 0
  %sle = cmpi less_than_or_equal %a, %b, signed : tile<4xi32> -> tile<4xi1>
  //! want %sle: 1 1 1 1
  %sgt = cmpi greater_than %a, %b, signed : tile<4xi32> -> tile<4xi1>
  //! want %sgt: 0 0 0 0
  %sge = cmpi greater_than_or_equal %a, %b, signed : tile<4xi32> -> tile<4xi1>
  //! want %sge: 0 0 0 1
  %ueq = cmpi equal %a, %b, unsigned : tile<4xi32> -> tile<4xi1>
  //! want %ueq: 0 0 0 1
  %une = cmpi not_equal %a, %b, unsigned : tile<4xi32> -> tile<4xi1>
  //! want %une: 1 1 1 0
  %ult = cmpi less_than %a, %b, unsigned : tile<4xi32> -> tile<4xi1>
  //! want %ult: 1 0 0 0
  %ule = cmpi less_than_or_equal %a, %b, unsigned : tile<4xi32> -> tile<4xi1>
  //! want %ule: 1 0 0 1
  %ugt = cmpi greater_than %a, %b, unsigned : tile<4xi32> -> tile<4xi1>
  //! want %ugt: 0 1 1 0
  %uge = cmpi greater_than_or_equal %a, %b, unsigned : tile<4xi32> -> tile<4xi1>
  //! want %uge: 0 1 1 1
  return
}
