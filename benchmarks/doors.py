"""The seats of a flat from one start point: with its doors as they are, and with their leaves taken away.

python benchmarks/doors.py SCENE X Y
"""

import sys
import time
from dataclasses import replace

from smart_sockets import Scene, Settings, plan_scene, read_scene
from smart_sockets.core.base.compute import start_quietly
from smart_sockets.core.base.stepwise import finish
from smart_sockets.core.motion.preview.compose import preview_stepwise
from smart_sockets.core.motion.review.review import review_motion
from smart_sockets.core.results import SceneResult, plan_of
from smart_sockets.core.scene.articulation import articulated, doorways, is_doorway, jointed


def without_leaves(scene: Scene) -> Scene:
    apart = articulated(scene, doorways(scene))
    gone = {name for part in jointed(apart) if is_doorway(apart, part) for name in apart.swept_with(part)}
    objects = (replace(item, mesh=None, joint=None) if item.name in gone else item for item in apart.objects)
    return replace(apart, objects=tuple(objects))


def timed(scene: Scene, settings: Settings, label: str) -> SceneResult:
    started = time.process_time()
    result = plan_scene(scene, settings)
    print(f"{label}: {len(result.accepted)} of {len(result.slots)} seats in {time.process_time() - started:.0f} s")
    return result


def main(path: str, x: str, y: str) -> None:
    start_quietly()
    scene = read_scene(path)
    settings = Settings(start=(float(x), float(y)))
    shut = timed(scene, settings, "With the doors")
    bare = timed(without_leaves(scene), replace(settings, doors="fixed"), "With no leaves")
    ids = [{result.slot.id for result in one.accepted} for one in (shut, bare)]
    for result in (*shut.slots, *bare.slots):
        if result.slot.id in ids[0] ^ ids[1] and result.reasons:
            print(f"{result.slot.id} differs: {result.reasons[0].sentence}")
    behind = [plan_of(scene, result, settings) for result in shut.accepted if result.after]
    reviews = [review_motion(plan, finish(preview_stepwise(plan))) for plan in behind]
    for plan, review in zip(behind, reviews, strict=True):
        for fault in review.faults:
            print(f"{plan.name}: {fault.sentence}")
    passed = sum(review.passed for review in reviews)
    print(f"{len(ids[0] ^ ids[1])} differ; {len(behind)} lie behind doors, and {passed} of their previews pass")


if __name__ == "__main__":
    main(*sys.argv[1:])
