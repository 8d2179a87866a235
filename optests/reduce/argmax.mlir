// Two operands. The arguments of the body are a pair for each operand.
//! format: 1
//! gpu: NVIDIA H200 (sm_90), driver 580.178.04, tileiras 13.5.37
entry @argmax() {
  %x = constant <f64: [[3.0, 9.0, 9.0, 1.0], [-1.0, -5.0, -2.0, -1.0]]> : tile<2x4xf64>
  %at = constant <i32: [[0, 1, 2, 3], [0, 1, 2, 3]]> : tile<2x4xi32>
  %max, %where = reduce %x, %at dim=1 identities=[0xFFF0000000000000 : f64, 2147483647 : i32]
    : tile<2x4xf64>, tile<2x4xi32> -> tile<2xf64>, tile<2xi32>
  (%a: tile<f64>, %b: tile<f64>, %i: tile<i32>, %j: tile<i32>) {
    %greater = cmpf greater_than ordered %a, %b : tile<f64> -> tile<i1>
    %equal = cmpf equal ordered %a, %b : tile<f64> -> tile<i1>
    %earlier = cmpi less_than %i, %j, signed : tile<i32> -> tile<i1>
    %tie = andi %equal, %earlier : tile<i1>
    %keep = ori %greater, %tie : tile<i1>
    %value = select %keep, %a, %b : tile<i1>, tile<f64>
    %index = select %keep, %i, %j : tile<i1>, tile<i32>
    yield %value, %index : tile<f64>, tile<i32>
  }
  //! want %max: 9 -1
  //! want %where: 1 0
  return
}
