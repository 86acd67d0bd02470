import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('fleet', '0001_initial'),
        ('telemetry', '0001_initial'),
    ]

    operations = [
        migrations.CreateModel(
            name='Release',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('effective', models.DateField(blank=True, null=True)),
                ('pool', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='releases', to='fleet.pool')),
                ('profile', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, to='fleet.profile')),
            ],
            options={
                'ordering': [models.OrderBy(models.F('effective'), nulls_first=True)],
                'abstract': False,
            },
        ),
        migrations.CreateModel(
            name='StoredScore',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('values', models.JSONField()),
                ('profile', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='scores', to='fleet.profile')),
                ('upload', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='scores', to='telemetry.upload')),
            ],
        ),
    ]
