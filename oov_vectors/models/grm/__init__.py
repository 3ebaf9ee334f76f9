"""GRM: Liang, Lu, Chen and Rao (2023), Graph-based Relation Mining. It reads spelling only."""
