module branchmark

go 1.23
