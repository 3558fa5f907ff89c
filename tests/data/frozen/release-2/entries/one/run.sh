exec arbiter bot raider
