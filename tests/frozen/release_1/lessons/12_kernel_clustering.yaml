format: 1
name: 12. Kernel clustering
description: >-
  Rings that no centre can describe become two clusters in a kernel’s feature space.
nodes:
  points:
    type: data_generator
    label: Two circles
    settings: {shape: circles, rows: 200, noise: 0.05}
    position: [0, 105]
  unlabelled:
    type: column_filter
    label: Without classes
    inputs: {table: points}
    settings: {exclude: [y]}
    position: [160, 105]
  plain:
    type: kernel_k_medoids
    label: Plain distance
    inputs: {table: unlabelled}
    settings: {kernel: linear, clusters: 2}
    position: [320, 0]
  plain_clusters:
    type: scatter_plot
    label: Across the rings
    inputs: {table: plain.clusters}
    position: [480, 0]
  pca:
    type: kernel_pca
    inputs: {table: unlabelled}
    settings: {kernel: {type: rbf, gamma: 1}, components: 3}
    position: [320, 175]
  components:
    type: scatter_plot
    label: PC3 against PC1
    inputs: {table: pca.components}
    settings: {x: PC1, y: PC3}
    position: [480, 315]
  kernel:
    type: kernel_k_medoids
    label: Clusters on PC3
    inputs: {table: pca.components}
    settings: {features: [PC3], kernel: linear, clusters: 2}
    position: [480, 175]
  kernel_clusters:
    type: scatter_plot
    label: Two rings
    inputs: {table: kernel.clusters}
    position: [640, 175]
annotations:
  - text: >-
      k-medoids gives each row to the nearest of k central rows. Two rings share their centre, so
      with the plain distance it cuts across both.
    position: [-460, -60]
    size: [380, 80]
    color: blue
  - text: >-
      Kernel PCA first finds the directions in which the rows vary under an RBF kernel. PC1 and
      PC2 tell where a row lies around the rings, and PC3 on which ring. Clustering on PC3
      recovers both rings, without their labels.
    position: [-460, 30]
    size: [380, 110]
    color: yellow
  - text: >-
      Try: give the first k-medoids an RBF kernel. That alone does not do it: the RBF's distance
      grows with the plain one, so the nearest medoid stays the nearest.
    position: [-460, 150]
    size: [380, 80]
    color: green
