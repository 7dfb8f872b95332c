"""Write the recordings that the speed benchmarks are run on. This needs the `ffmpeg` program.

    python scripts/measure/recordings.py SCENES CLIPS FOLDER

`sizes/` gets the English scenes, joined and repeated to each length. `kinds/` gets about ten
minutes of each kind of input.
"""

import argparse
import subprocess
from pathlib import Path

SIZES = {"30s": 30, "30min": 1800, "1h": 3600, "10h": 36_000}
TEN_MINUTES = "-t 600"
AFTER_THE_SONGS = 11  # of the music clips, in order; the first ten minutes end in a Spanish song
PICTURE = "-f lavfi -i testsrc2=size=1280x720:rate=25:duration=10 -vcodec mpeg4 -q:v 8"


def ffmpeg(inputs, options, target):
    target.parent.mkdir(parents=True, exist_ok=True)
    subprocess.run(["ffmpeg", "-v", "error", "-y", *inputs, *options.split(), target], check=True)


def joined(files, listing):
    listing.write_text("".join(f"file '{file.resolve()}'\n" for file in files))
    return ["-f", "concat", "-safe", "0", "-i", listing]


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    for name in ("scenes", "clips", "folder"):
        parser.add_argument(name, type=Path)
    arguments = parser.parse_args()
    scenes, folder = arguments.scenes, arguments.folder
    picture, kinds = folder / "picture.mp4", folder / "kinds"
    ffmpeg([], PICTURE, picture)

    english = joined(sorted(scenes.glob("audio/Bench_EN_*.opus")) * 8, folder / "english.txt")
    for name, seconds in SIZES.items():
        ffmpeg(english, f"-t {seconds} -c copy", folder / "sizes" / f"{name}.opus")

    talk = ["-i", next(scenes.glob("uncut/interview/*.mp3"))]
    film = [*talk, "-stream_loop", "-1", "-i", picture]
    pieces = sorted(arguments.clips.glob("music/*/*.opus"))
    music = joined(pieces, folder / "music.txt")
    instrumental = joined(pieces[AFTER_THE_SONGS:], folder / "instrumental.txt")
    chinese = ["-i", scenes / "audio" / "Bench_CN_1.opus"]
    ffmpeg(film, f"{TEN_MINUTES} -vcodec copy -ar 48000 -ac 2", kinds / "video.mp4")
    ffmpeg(talk, f"{TEN_MINUTES} -ar 48000 -ac 2 -acodec pcm_s24le", kinds / "stereo.wav")
    ffmpeg(talk, f"{TEN_MINUTES} -ar 8000 -ac 1 -acodec pcm_mulaw", kinds / "telephone.wav")
    ffmpeg(music, f"{TEN_MINUTES} -ar 44100 -ac 2", kinds / "music.mp3")
    ffmpeg(instrumental, f"{TEN_MINUTES} -ar 44100 -ac 2", kinds / "instrumental.mp3")
    ffmpeg(chinese, f"{TEN_MINUTES} -c copy", kinds / "chinese.opus")


if __name__ == "__main__":
    main()
