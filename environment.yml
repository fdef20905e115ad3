# The conda route, with PyTorch's CPU build. From this folder:
#   conda env create -f environment.yml && conda activate rcnn_edu && rcnn-edu lab
name: rcnn_edu
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11
  - anywidget>=0.11
  - huggingface_hub>=1.32
  - ipython>=9
  - ipywidgets>=8.1
  - jupyter_client>=8.10
  - jupyter_core>=5.9
  - jupyter_server>=2.21
  - jupyterlab>=4.6
  - latex2mathml>=3.77
  - lxml>=5
  - matplotlib-base>=3.10
  - nbclient>=0.11
  - nbconvert-core>=7.17
  - nbformat>=5.11
  - numba>=0.62
  - numpy>=2.2
  - packaging>=24.2
  - pillow>=12
  - platformdirs>=4
  - pygments>=2.19
  - pyyaml>=6
  - safetensors>=0.6
  - scikit-image>=0.25
  - scikit-learn>=1.7
  - threadpoolctl>=3.5
  - timm>=1.0.27
  - pytorch-cpu>=2.13
  - torchvision>=0.28
  - tqdm>=4.66
  - traitlets>=5.14
  - pip
  - pip:
      - pillow-heif>=1.1 # conda-forge's builds did not solve beside this PyTorch
      - selectivesearch>=0.4 # not on conda-forge
      - -e .
