"""Prints, as JSON, 18 points of MediaPipe's face mesh for each picture, or null where it sees no face.

It runs in a Python of its own that has mediapipe==0.10.14. `face_variety.py` calls it.
"""

import json
import sys

import mediapipe
import numpy as np
from PIL import Image

POINTS = (33, 133, 362, 263, 168, 4, 2, 129, 358, 61, 291, 0, 17, 152, 172, 397, 116, 345)
"""The eyes' corners; the nose's root, tip, base and wings; mouth corners and lips; chin, jaw, cheeks."""

if __name__ == "__main__":
    found = []
    with mediapipe.solutions.face_mesh.FaceMesh(static_image_mode=True) as mesh:
        for path in sys.argv[1:]:
            faces = mesh.process(np.array(Image.open(path).convert("RGB"))).multi_face_landmarks
            found.append(faces and [(faces[0].landmark[n].x, faces[0].landmark[n].y) for n in POINTS])
    print(json.dumps(found))
